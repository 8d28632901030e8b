"""Methods as tables of parts; fitting, calibration and the model file."""
