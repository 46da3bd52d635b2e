"""What each study returns. They lie below the views that draw them, and hold tables only."""
