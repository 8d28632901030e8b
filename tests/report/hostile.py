"""Text that a careless page would run, swallow or be stretched by."""

LABELS = (
    "<img src=x onerror=alert(1)>",
    '"></script><marquee>{{ 7*7 }}',
    "=1+1  $x^{$ مرحبا 走る &amp;",
    "long" * 30,
)
FILE_STEM = "a #1?%41 \"'<marquee>& é"
