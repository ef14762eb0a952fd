"""Which types belong in which room, and which nouns in which group. Both are model-labelled."""

_ROOMS = {
    "Kitchen": """
        AluminumFoil Apple Bottle Bowl Bread ButterKnife Cabinet Chair CoffeeMachine CounterTop Cup
        DiningTable DishSponge Dishwasher Drawer Egg EggCracked Faucet Fork Fridge GarbageBag
        GarbageCan Kettle Knife Ladle Lettuce Microwave Mug Oven Pan PaperTowelRoll PepperShaker
        Plate Pot Potato SaltShaker Sink SoapBottle Spatula Spoon Stool StoveKnob Toaster Tomato
        WineBottle""",
    "LivingRoom": """
        ArmChair Book Box Candle CellPhone Chair CoffeeTable CreditCard DiningTable DogBed Dresser
        FloorLamp GarbageCan HousePlant KeyChain Laptop Newspaper Ottoman Painting Pillow
        RemoteControl RoomDecor ShelvingUnit SideTable Sofa Statue TVStand Television TissueBox Vase
        Watch WateringCan""",
    "Bedroom": """
        AlarmClock BaseballBat BasketBall Bed Book Boots Box CD CellPhone Chair Cloth Desk DeskLamp
        Desktop Dresser Dumbbell GarbageCan KeyChain Laptop LaundryHamper Pen Pencil Pillow Safe
        ShelvingUnit SideTable TeddyBear TennisRacket Watch""",
    "Bathroom": """
        Bathtub Cabinet Candle Cloth Faucet GarbageCan HandTowel HandTowelHolder Mirror Plunger
        ScrubBrush ShowerCurtain ShowerDoor ShowerHead Sink SoapBar SoapBottle SprayBottle TissueBox
        Toilet ToiletPaper ToiletPaperHanger Towel TowelHolder""",
    "Laundry": "Cloth ClothesDryer HandTowel LaundryHamper Towel WashingMachine",
}
ROOM_TYPES = {room: types.split() for room, types in _ROOMS.items()}

_GROUPS = {
    "containers": """
        container, crate, box, basket, bin, bucket, jar, canister, carton, tin, tub, case, bag,
        bottle""",
    "tableware": """
        bowl, mug, cup, teacup, plate, dish, saucer, platter, tray, teapot, pitcher, jug, goblet,
        drinking glass, wine glass, wineglass, tumbler, fork, spoon, table knife, kitchen knife,
        butter knife, chopstick""",
    "electronics": """
        smartphone, phone, cellphone, telephone, remote control, remote, key, keychain, laptop,
        tablet, camera, headphone, headset, earbud, computer mouse, keyboard, calculator, speaker,
        radio, game controller, game console, watch, smartwatch, wristwatch, charger, flashlight""",
    "toys": """
        toy, doll, teddy bear, action figure, stuffed animal, plush, plushie, puzzle, dice,
        board game, building block, rubber duck, spinning top""",
    "clothing": """
        sneaker, shoe, boot, sandal, slipper, jacket, coat, shirt, sweater, hoodie, dress, skirt,
        pants, trousers, jeans, shorts, sock, glove, scarf, hat, baseball cap, belt, vest""",
    "stationery": """
        book, notebook, notepad, pen, pencil, crayon, marker, eraser, ruler, stapler, scissors,
        envelope, folder, binder, clipboard, paper clip, pencil case, pencil sharpener""",
    "food": """
        food, fruit, vegetable, apple, banana, orange, lemon, pear, peach, grape, strawberry,
        watermelon, pineapple, avocado, tomato, potato, carrot, onion, pumpkin, bread, baguette,
        croissant, pastry, cake, cupcake, muffin, cookie, donut, doughnut, pie, pizza, burger,
        hamburger, sandwich, hot dog, sushi, cheese, egg, meat, steak, sausage, ice cream, candy,
        chocolate""",
}
GROUP_NOUNS = {
    group: [noun.strip() for noun in nouns.split(",")] for group, nouns in _GROUPS.items()
}
