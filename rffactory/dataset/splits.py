"""Dealing recordings to splits, so that no sample reaches two."""

from collections.abc import Callable
from pathlib import Path

from rffactory.core.documents import read_document, write_document
from rffactory.core.errors import InputError
from rffactory.core.fingerprint import fingerprint
from rffactory.core.window import Window
from rffactory.dataset.catalog import Catalog
from rffactory.dataset.stretches import Stretch, Wish, pieces, stretches_of
from rffactory.recipe.schema import UNLABELLED, Design, Recorded
from rffactory.recordings.entry import Entry

Deal = dict[str, list[Stretch]]
"""By the hash of a file's content."""
_AFRESH = "To deal afresh, delete splits.json."


def apportion(total: int, shares: dict[str, float]) -> dict[str, int]:
    """Whole counts, none empty if `total` allows. The largest share has what rounding down the others leaves."""
    largest = max(shares, key=lambda name: shares[name])
    counts, left = dict.fromkeys(shares, 0), total
    for name in (name for name in shares if name != largest):
        counts[name] = min(max(int(shares[name] * total + 1e-6), 1), max(left - 1, 0))
        left -= counts[name]
    return counts | {largest: left}


def _shares(design: Design, label: str | None) -> dict[str, float]:
    return {"train": 1.0} if label == UNLABELLED else design.split


def split_counts(design: Design, label: str) -> dict[str, int]:
    """How many of a class's examples each split has."""
    return apportion(design.classes[label].count, _shares(design, label))


def _furthest_below(held: dict[str, float], shares: dict[str, float]) -> str:
    total = (sum(held[name] for name in shares) + 1) / sum(shares.values())
    return max(shares, key=lambda name: (not held[name], round(shares[name] * total - held[name], 9)))


def usable(catalog: Catalog, source: Recorded, window: Window) -> dict[str, Entry]:
    files = catalog.in_use(source)
    return {identity: entry for identity, entry in files.items() if pieces(entry, window, is_noise=source.is_noise)}


def extend_deal(record: Path, design: Design, catalog: Catalog) -> Deal:
    """Deal the files that `record` has not dealt yet, and add them to it. Returns the deal of the files in use.

    The record has a deal for each seed, set of shares and grouping, since changing those asks for another split.
    """
    deals, grouping = read_document(record) if record.exists() else {}, design.grouping
    title = f"seed {design.seed}, shares {design.split}" + (f", {grouping}" if grouping.columns else "")
    dealer = _Dealer(design, catalog, deals.setdefault(title, {}))
    # Unlabelled files go last, so that those which are a class's too keep that class's splits.
    for label, source in sorted(dealer.files, key=lambda key: (key[0] == UNLABELLED, len(dealer.groups(*key)))):
        dealer.deal_source(label, source)
    if deal := dealer.deal:
        write_document(record, deals)
    return {entry.content: deal[entry.content] for entry in catalog.files.values() if entry.content in deal}


class _Dealer:
    def __init__(self, design: Design, catalog: Catalog, deal: Deal) -> None:
        self.design, self.grouping, self.deal = design, design.grouping, deal
        self.files = {
            (label, source): sorted(
                usable(catalog, source, design.window).values(),
                key=lambda entry: fingerprint(design.seed, entry.content),
            )
            for label, source in design.recorded()
            if not source.imported
        }
        self._of_group: dict[str, str] = {}
        for entry in catalog.files.values():
            dealt = [split for split, _, _ in deal.get(entry.content, [])]
            if named := self.grouping.split_of(entry.columns):
                deal[entry.content] = [(named, 0.0, 1.0)]
            elif any(self._is_named(split, entry) for split in dealt):  # its columns have been changed
                del deal[entry.content]
            elif dealt and (group := self.grouping.group_of(entry.columns)):
                self._of_group.setdefault(group, dealt[0])

    def _is_named(self, split: str, entry: Entry) -> bool:
        return split in self.grouping.named and all(map(entry.columns.get, self.grouping.named[split]))

    def groups(self, label: str | None, source: Recorded) -> dict[str, list[Entry]]:
        groups: dict[str, list[Entry]] = {}
        for entry in self.files[label, source]:
            groups.setdefault(self.grouping.group_of(entry.columns) or entry.content, []).append(entry)
        return groups

    def deal_source(self, label: str | None, source: Recorded) -> None:
        files, new = self.files[label, source], {}
        for name, group in self.groups(label, source).items():
            if (undealt := [entry for entry in group if entry.content not in self.deal]) and name in self._of_group:
                self._give(undealt, name, self._of_group[name])
            elif undealt:
                new[name] = undealt
        held = dict.fromkeys(self.design.split, 0.0)
        for entry in files:
            for split, start, stop in self.deal.get(entry.content, []):
                held[split] += stop - start

        def fault(cause: str) -> InputError:
            return InputError(
                f"{'noise' if label is None else f'classes.{label}'}: {', '.join(source.patterns)} {cause}"
            )

        shares = dict(_shares(self.design, label))
        for split in [split for split in shares if any(self._is_named(split, entry) for entry in files)]:
            if not held[split]:
                raise fault(f"has no file that `split.{split}` names. Check its values against the CSV.")
            del shares[split]
        if self.design.generation and held.get("test") and len(shares) > 1:  # so that generations are comparable
            shares.pop("test", None)
        empty = {split: share for split, share in shares.items() if not held[split]}
        if len(new) >= len(empty):
            for name, group in new.items() if shares else ():  # a file that no named split wants is left out
                split = _furthest_below(held, shares)
                held[split] += self._give(group, name, split)
        elif any(self.grouping.group_of(entry.columns) for entry in files):
            need = f"it takes {len(empty)} more values of {', '.join(self.grouping.by)} to fill {', '.join(empty)}"
            raise fault(
                f"has too few groups: {need}, and there are {len(new)}. Change `group_by` or `split`. {_AFRESH}"
            )
        else:
            self._by_time([entry for group in new.values() for entry in group], empty, source, fault)

    def _give(self, files: list[Entry], group: str, split: str) -> int:
        self.deal |= {entry.content: [(split, 0.0, 1.0)] for entry in files}
        self._of_group[group] = split
        return len(files)

    def _by_time(
        self, new: list[Entry], shares: dict[str, float], source: Recorded, fault: Callable[[str], InputError]
    ) -> None:
        """With fewer files than splits, each split gets a stretch of time, that suits every class in those files."""
        window, contents, total = self.design.window, [entry.content for entry in new], sum(shares.values())
        wishes: list[list[Wish]] = []
        for (_, other), files in self.files.items():
            own = sorted((one for one in files if one.content in contents), key=lambda one: contents.index(one.content))
            spans = [(entry, span) for entry in own for span in pieces(entry, window, is_noise=other.is_noise)]
            if other == source and len(spans) < len(shares):
                need = f"stretches of {window.length:,} samples" if source.is_noise else "bursts or files"
                raise fault(
                    f"has too little to give {', '.join(shares)} samples of their own: that takes {len(shares)} more "
                    f"{need} than those already dealt, and there are {len(spans)}. "
                    f"Add recordings, or shorten `length`. {_AFRESH}"
                )
            counts = apportion(len(spans), {split: share / total for split, share in shares.items()})
            splits = (split for split, count in counts.items() for _ in range(count))
            wishes.append([(entry, span, split) for (entry, span), split in zip(spans, splits, strict=True)])
        self.deal |= {content: stretches_of(content, wishes, window) for content in contents}
