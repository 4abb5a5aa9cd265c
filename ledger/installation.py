"""Ties a store to the control database that holds its barriers."""

from ledger.errors import Refused
from ledger.models import Installation, Store


def pair_databases() -> None:
    """Pair a new store, or refuse one whose control database is missing or is another's."""
    store, installation = Store.objects.first(), Installation.objects.first()
    if store is None:
        installation = installation or Installation.objects.get_or_create(id=1)[0]
        Store.objects.get_or_create(id=1, defaults={"installation": installation.uid})
    elif installation is None or installation.uid != store.installation:
        problem = "is missing" if installation is None else "belongs to another installation"
        raise Refused(
            f"The control database {problem}, so forgotten words could return. Put this store's control.sqlite3 "
            "back, or run `solopup backup restore --snapshot DIR`."
        )
