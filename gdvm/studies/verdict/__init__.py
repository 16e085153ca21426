"""Whether GDVM helps on someone's own data, from repeated splits."""
