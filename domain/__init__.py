"""Rules and mathematics. No I/O and no clock."""
