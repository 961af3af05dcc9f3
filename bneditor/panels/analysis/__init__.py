"""The Analyse menu: its panels, the report and the exports."""
