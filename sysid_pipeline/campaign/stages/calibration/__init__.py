"""The stages of a calibration, which write the same files as any campaign's. Its source, gate and report are theirs."""
