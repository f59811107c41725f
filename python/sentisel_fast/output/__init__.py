"""Tables, plots and pages, for the library and the commands alike."""
