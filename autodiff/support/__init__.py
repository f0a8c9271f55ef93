"""What the core leans on: conversions, checks and messages. Read it last, or not at all."""
