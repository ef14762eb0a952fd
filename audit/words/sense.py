"""Where a person might put dishes. The lists are model-labelled."""

_DRINKWARE = {"Cup", "Mug"}
_TABLEWARE = _DRINKWARE | {"Bowl", "ButterKnife", "Fork", "Knife", "Pan", "Plate", "Pot", "Spoon"}
_HOLDS_TABLEWARE = {
    *("Bookcase", "Cabinet", "Cart", "CoffeeTable", "Counter", "CounterTop", "Desk", "DiningTable"),
    *("Dishwasher", "Drawer", "Dresser", "Nightstand", "Shelf", "ShelvingUnit", "SideTable"),
    *("Sink", "Stand", "TVStand", "Table"),
}


def suits_furniture(thing: str, furniture: str) -> bool:
    if thing in _DRINKWARE and furniture in ("Fridge", "Microwave"):
        return True
    return thing not in _TABLEWARE or furniture in _HOLDS_TABLEWARE


def suits_room(thing: str, room: str | None) -> bool:
    return thing not in _TABLEWARE or room not in ("Bathroom", "Laundry")
