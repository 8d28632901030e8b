"""Printing a model's account of itself, for `train` and `inspect`."""

from typing import Any

from motionwords.cli.printing import percent, say, say_table


def say_training(account: dict[str, Any]) -> None:
    """The amount of each label, what training chose, and the held-out score."""
    unit, labels, score = account["learned_from"], account["data"]["labels"], account["held_out"]
    rows = (
        (label, one["count"], f"{one['seconds']:.1f}", percent(one["right"]))
        for label, one in labels.items()
    )
    say_table(("class", unit, "seconds", "right, held out"), rows)
    say()
    choices = ", ".join(f"{name} {value:g}" for name, value in account["choices"].items())
    say(f"Chosen in training: {choices}.")
    if score:
        say(f"Held out, {score['measure']} is {score['value']:.1%}. {score['protocol']}")
    else:
        say("There is no held-out score: that takes each action in two videos or groups, or more.")
    for label, one in labels.items():
        if one["too_little"]:
            amount = f"{one['count']} {unit[: -1 if one['count'] == 1 else None]}"
            say(
                f"{label} has too little to learn from: {amount}, {one['seconds']:g} s. Label more."
            )


def say_model(account: dict[str, Any]) -> None:
    """All that a model knows of itself."""
    say(f"A model of {account['learned_from']}, with the labels {', '.join(account['labels'])}.")
    settings = account["settings"].items()  # of these two, False is a choice and None the default
    given = {k: v for k, v in settings if v or (v is False and k in ("keep_direction", "partial"))}
    say(f"Settings: {', '.join(f'{name} {value}' for name, value in given.items())}.")
    if data := account["data"]:
        groups = f" in {data['groups']} groups" * bool(data["groups"])
        say(
            f"Trained on {account['trained']} by motionwords {account['version']}, on "
            f"{data['videos']} videos{groups}, {data['seconds'] / 60:.1f} minutes in all."
        )
        say()
        say_training(account)
    else:
        say(
            f"It was made by motionwords {account['version']}, in format 1, so it does not know "
            "when it was trained, on how much, or its held-out score. `score` can measure it."
        )
    say()
    say(f"Methods: {account['methods']}")
    say()
    for reference in account["references"]:
        say(reference)
