"""The report, and the charts and sections that it shares with `tw serve`."""
