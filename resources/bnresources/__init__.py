"""Files that ship with the editor: icons and example networks."""
