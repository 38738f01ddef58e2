"""Pure decisions: values in, values out. No store, no clock and no I/O."""
