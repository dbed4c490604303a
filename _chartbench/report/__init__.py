"""The leaderboard, the printed tables and the HTML report. Tasks are known only by their `Presentation`."""
