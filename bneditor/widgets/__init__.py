"""Small widgets that the window and its panels share."""
