"""What THOR's and MolmoSpaces' names mean. Names give types and never geometry or joints."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PICKUPS = _words("""
    AlarmClock AluminumFoil Apple BaseballBat BasketBall Book Boots Bottle Bowl Box Bread
    ButterKnife CD Candle CellPhone Cloth CreditCard Cup DishSponge Dumbbell Egg EggCracked Fork
    HandTowel Kettle Key KeyChain Knife Ladle Laptop Lettuce Mug Newspaper Pan PaperTowelRoll Pen
    Pencil PepperShaker Pillow Plate Plunger Pot Potato RemoteControl SaltShaker ScrubBrush
    Smartphone SoapBar SoapBottle Spatula Spoon SprayBottle Statue TableTopDecor TeddyBear
    TennisRacket TissueBox ToiletPaper Tomato Towel ToyCar Vase Watch WateringCan WineBottle
""")
# Furniture that things are put on or in, whether or not its file has sites.
RECEPTACLES = _words("""
    ArmChair Bathtub Bed Bench Bookcase Cabinet Cart CoffeeTable Counter CounterTop Desk
    DiningTable Dishwasher DogBed Drawer Dresser Footstool Fridge GarbageCan LaundryHamper Microwave
    Nightstand Ottoman Oven Safe Shelf ShelvingUnit SideTable Sink Sofa Stand TVStand Table TrashCan
    Wardrobe
""")
DOORS = _words("Door Doorway Doorframe")
GLASS = _words("Window ShowerDoor ShowerGlass")
SHELL = _words("Wall Floor Ceiling")
STRUCTURE = SHELL | _words("BackSplash Decal LightFixture Plinth")
# What is reached into from above, and whose rim is no place to put things.
BASINS = _words("Sink Bathtub")
CONTROLS = _words("Faucet LightSwitch ShowerHead StoveKnob Toaster")
FURNITURE = (RECEPTACLES | DOORS | GLASS | CONTROLS) | _words("""
    Blinds Chair ClothesDryer CoffeeMachine Curtains DeskLamp Desktop FloorLamp GarbageBag
    HandTowelHolder HousePlant Mirror Painting Poster RoomDecor ShowerCurtain Stool StoveBurner
    Carcass RangeHood Stove Television Toilet ToiletPaperHanger TowelHolder VacuumCleaner
    WashingMachine
""")
# Types that are as often a part of a piece of furniture as a piece of their own.
PARTS = _words("Carcass Door Doorframe Drawer Mirror Shelf ShelvingUnit Stand StoveBurner Window")
# Words that can follow a thing's name and leave it the same thing: floor_collision.
PART_WORDS = _words("""
    backing base body box col collider collision geom group link main mesh plane room root slab
    standard tile vis visual
""")
# After "wall" or "ceiling" in a name, these make it a thing that hangs there.
MOUNTED = _words("art clock cupboard decor fan hook lamp light mount rack unit")
# For these, the joint's zero is open.
OPEN_AT_ZERO = _words("Laptop Box")

# A body's name starts with a WordNet lemma. "stand" is two types, and so stays a type of its own.
_LEMMAS = {
    "ashcan": "GarbageCan", "atomizer": "SprayBottle", "barsoap": "SoapBar",
    "binliner": "GarbageBag", "boiler": "Kettle", "cellulartelephone": "CellPhone",
    "chestofdrawers": "Dresser", "clotheshamper": "LaundryHamper",
    "compactdisk": "CD", "cookingpan": "Pan", "crapper": "Toilet",
    "desktopcomputer": "Desktop", "electricswitch": "LightSwitch", "fabric": "Cloth",
    "flooring": "Floor", "ground": "Floor", "hamper": "LaundryHamper", "handcart": "Cart",
    "irishpotato": "Potato", "knickknack": "TableTopDecor", "microwaveoven": "Microwave",
    "pad": "DogBed", "papertowel": "PaperTowelRoll", "plumber'shelper": "Plunger",
    "remote": "RemoteControl", "shelf": "ShelvingUnit",
    "soapdispenser": "SoapBottle", "sponge": "DishSponge",
    "tissuepaper": "TissueBox", "toilettissue": "ToiletPaper", "walls": "Wall",
}  # fmt: skip
# Everyday words for a type.
_SYNONYMS = {
    "bookshelf": "Bookcase", "cab": "Cabinet", "chandelier": "LightFixture",
    "ceilinglamp": "LightFixture", "ceilinglight": "LightFixture", "coffeemaker": "CoffeeMachine",
    "cooktop": "Stove", "couch": "Sofa", "counter": "CounterTop", "cupboard": "Cabinet",
    "domelight": "LightFixture", "hood": "RangeHood", "housing": "Carcass",
    "pendantlamp": "LightFixture", "pendantlight": "LightFixture", "plant": "HousePlant",
    "refrigerator": "Fridge", "sconce": "LightFixture", "shelves": "ShelvingUnit",
    "stovetop": "Stove", "tablelamp": "DeskLamp", "tap": "Faucet", "tv": "Television",
    "worktop": "CounterTop",
}  # fmt: skip
TYPE_OF_NOUN = {kind.lower(): kind for kind in PICKUPS | FURNITURE | STRUCTURE} | _SYNONYMS
TYPE_OF_WORD = TYPE_OF_NOUN | _LEMMAS
# These are as often where a thing is as what it is: the stool at the island.
LOOSE_WORDS = {"island": "CounterTop", "light": "LightFixture", "lights": "LightFixture"}

ROOM_OF_NOUN = {
    "kitchen": "Kitchen", "kitchenette": "Kitchen", "livingroom": "LivingRoom",
    "familyroom": "LivingRoom", "sittingroom": "LivingRoom", "bedroom": "Bedroom",
    "bathroom": "Bathroom", "restroom": "Bathroom", "washroom": "Bathroom",
    "powderroom": "Bathroom", "laundry": "Laundry", "laundryroom": "Laundry",
}  # fmt: skip

# iTHOR numbers its scenes by the hundred.
ITHOR_ROOMS = {0: "Kitchen", 2: "LivingRoom", 3: "Bedroom", 4: "Bathroom"}


def names_a_control(joint: str) -> bool:
    """A house runs a joint's words together, as in `toasterleverjoint0`."""
    return any(word in joint.lower() for word in ("lever", "knob", "switch", "button", "dial"))
