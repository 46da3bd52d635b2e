"""Events between teams: from games to boards, squads and matches."""
