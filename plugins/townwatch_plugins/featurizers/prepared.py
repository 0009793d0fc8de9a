"""Takes what a featurizer's `prepare` has read along to its `fit`."""

from copy import copy


def carrying[T](featurizer: T, **attributes: object) -> T:
    """A copy with these attributes. They cannot be fields, since every field is an option."""
    prepared = copy(featurizer)
    vars(prepared).update(attributes)
    return prepared
