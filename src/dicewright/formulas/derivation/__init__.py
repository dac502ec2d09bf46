"""The stages of `derive`: exact means, bounds that prove a formula, fitting, and assembly into cases."""
