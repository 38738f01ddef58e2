"""The one way in for every door: a caller and a request go in, a reply comes out."""
