"""Several groups: wards, subgroups, baskets or arms."""
