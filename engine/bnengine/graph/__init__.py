"""Questions about arrows alone: d-separation, paths and layout."""
