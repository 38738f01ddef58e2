"""What a shop's page says of its product: the price, and whether it can be bought."""
