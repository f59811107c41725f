"""Tables, plots and pages, for the library and the commands alike."""

# Kept out of `plots`, so that a command can check a file's name without importing Matplotlib.
PICTURE_ENDINGS = (".png", ".svg", ".pdf")
