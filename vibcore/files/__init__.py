"""Reading and writing: tables, shapes, waveforms, the site file and exports."""
