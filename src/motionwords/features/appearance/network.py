"""The frozen image model: a DINOv2 from Transformers, on a GPU where there is one."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from motionwords.errors import ModelError
from motionwords.features.appearance.weights import FOLDER_VARIABLE, find_weights, fingerprint_of
from motionwords.video.frames import Image

_IMAGENET_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)


class Network:
    """Turns RGB pictures of one size into embeddings."""

    def __init__(self, folder: Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        config = transformers.AutoConfig.from_pretrained(folder, trust_remote_code=False)
        if not config.model_type.startswith("dinov"):  # others are bound to one size of picture
            raise ValueError(f"it is a {config.model_type} model")
        self._device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
        # Half precision is twice as quick where the processor has it, and far slower elsewhere.
        features = torch.cpu.get_capabilities() if self._device == "cpu" else {}
        has_bfloat = features.get("avx512_bf16") or features.get("amx_bf16")
        self._type = torch.bfloat16 if has_bfloat else torch.float32
        model = transformers.AutoModel.from_pretrained(
            folder, dtype=self._type, use_safetensors=True, trust_remote_code=False
        )
        self._model = model.to(self._device).eval()
        self._width = 2 * config.hidden_size

    def embed(self, pictures: Sequence[Image]) -> NDArray[np.float32]:
        """A row a picture: its class token, then the mean of its other tokens."""
        if not pictures:
            return np.empty((0, self._width), np.float32)
        pixels = (np.stack(pictures) / np.float32(255) - _IMAGENET_MEAN) / _IMAGENET_DEVIATION
        batch = torch.from_numpy(pixels).permute(0, 3, 1, 2).to(self._device, self._type)
        with torch.inference_mode():
            tokens = self._model(pixel_values=batch).last_hidden_state.float()
            return torch.cat([tokens[:, 0], tokens[:, 1:].mean(dim=1)], dim=1).cpu().numpy()


@cache
def load_network(weights: str, fingerprint: str) -> Network:
    """The network with exactly these weights, loaded once a process."""
    folder = find_weights(weights)
    if fingerprint_of(folder) != fingerprint:
        raise ModelError(
            f"{weights}: are not the weights that the model was trained with. "
            f"Set {FOLDER_VARIABLE} to a folder that holds those, or train again."
        )
    try:
        return Network(folder)
    except (OSError, ValueError, RuntimeError) as error:
        raise ModelError(
            f"{weights}: cannot be used ({error}). Give DINOv2 weights, or none for the default."
        ) from error
