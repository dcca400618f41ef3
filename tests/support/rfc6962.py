"""RFC 6962, section 2.1, word for word and slow."""

from hashlib import sha256


def _split(leaves):
    k = 1
    while k * 2 < len(leaves):
        k *= 2
    return k


def mth(leaves):
    if len(leaves) <= 1:
        return sha256(b"".join(b"\x00" + leaf for leaf in leaves)).digest()
    k = _split(leaves)
    return sha256(b"\x01" + mth(leaves[:k]) + mth(leaves[k:])).digest()


def path(m, leaves):
    if len(leaves) == 1:
        return []
    k = _split(leaves)
    if m < k:
        return [*path(m, leaves[:k]), mth(leaves[k:])]
    return [*path(m - k, leaves[k:]), mth(leaves[:k])]


def proof(m, leaves, whole=True):
    if m == len(leaves):
        return [] if whole else [mth(leaves)]
    k = _split(leaves)
    if m <= k:
        return [*proof(m, leaves[:k], whole), mth(leaves[k:])]
    return [*proof(m - k, leaves[k:], False), mth(leaves[:k])]
