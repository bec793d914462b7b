"""What every kind of model builds on: its inputs, arguments, files and exports."""
