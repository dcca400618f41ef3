"""Moves queued entries into the tree, and signs a checkpoint once that is committed.

Any worker may seal. There is no cursor, so an entry that commits late is simply sealed later.
"""

from collections.abc import Callable
from hmac import compare_digest
from typing import NamedTuple

from domain.audit.merkle import Frontier, consistency_spans, is_consistent
from domain.audit.statements import Checkpoint
from domain.errors import MalformedError, TamperedError
from service.context import Context
from service.ports import Queued, Transaction
from service.tree import proof_of, tagged_head, trusted_tree

BATCH = 10_000


class Signed(NamedTuple):
    note: str
    checkpoint: Checkpoint
    key_notes: list[str]


def seal_and_sign(context: Context, *, wait: bool) -> Signed:
    """With `wait`, the checkpoint covers all that was committed before the call."""
    try:
        while _seal(context, wait) == BATCH:
            _sign(context)
        signed = _sign(context)
    except TamperedError as error:
        context.log_fault = error.message
        raise
    context.log_fault = None
    return signed


def best_checkpoint(context: Context) -> Signed:
    """A log that can no longer be signed is the one that most needs to be examined."""
    try:
        return seal_and_sign(context, wait=True)
    except TamperedError:
        return last_signed(context)


def last_signed(context: Context) -> Signed:
    """Without the database."""
    with context.notary.exclusively():
        if (note := context.notary.last_checkpoint()) is None:
            raise TamperedError("The log has no checkpoint.")
        return Signed(note, _read(note), context.notary.key_notes)


def _seal(context: Context, wait: bool) -> int:
    """An entry with a false tag is dropped from the queue. The online check reports it."""

    def is_genuine(each: Queued) -> bool:
        return compare_digest(each.tag, context.entry_tag(each.id, each.hash))

    with context.store.transaction() as tx:
        if not tx.tree.is_behind() or (head := tx.tree.lock_head(wait=wait)) is None:
            return 0
        if head.origin != context.notary.origin:
            return 0  # Signing takes up a new origin, or else refuses this one.
        return extend(context, tx, trusted_tree(context, head), is_genuine)


def extend(
    context: Context, tx: Transaction, tree: Frontier, admits: Callable[[Queued], bool]
) -> int:
    """Needs the head locked. Returns how many entries left the queue."""
    queued = tx.tree.dequeue(BATCH)
    start, new = tree.size, list(filter(admits, queued))
    tx.tree.add(start, new, [node for each in new for node in tree.append(each.hash)])
    tx.tree.set_head(tagged_head(context, tree))
    if new:
        context.observer.sealed(new[0].id)
    return len(queued)


def _sign(context: Context) -> Signed:
    notary = context.notary
    with notary.exclusively(), context.store.transaction() as tx:
        tree = trusted_tree(context, tx.tree.head())
        checkpoint = Checkpoint(notary.origin, tree.size, tree.root)
        if (last := notary.last_checkpoint()) is not None:
            _require_extension(tx, _read(last), checkpoint)
        note = notary.sign(checkpoint.text)
        if note != last:
            notary.keep_checkpoint(note, day=context.stamp().at[:10])
        return Signed(note, checkpoint, notary.key_notes)


def _require_extension(tx: Transaction, last: Checkpoint, new: Checkpoint) -> None:
    if last == new:
        return
    proof = proof_of(tx, consistency_spans(last.size, new.size)) if 0 < last.size < new.size else []
    if not is_consistent(last.size, last.root, new.size, new.root, proof):
        raise TamperedError(
            f"The log in the database, of {new.size:,} entries, does not extend the last signed "
            f"checkpoint, of {last.size:,}. It was changed, or restored from an older backup."
        )


def _read(note: str) -> Checkpoint:
    try:
        return Checkpoint.parse(note)
    except MalformedError:
        raise TamperedError("The last checkpoint in the data folder is damaged.") from None
