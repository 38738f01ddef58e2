"""How well watches read real shop pages, price spellings and sequences of looks."""
