"""Names that are easy to read and belong to nobody."""


def _pairs(text: str) -> list[list[str]]:
    return [pair.split(":") for pair in text.split()]


COLOURS = _pairs(
    "Amber:琥珀 Azure:蔚蓝 Beige:米色 Bronze:青铜 Cobalt:钴蓝 Copper:赤铜 Coral:珊瑚 Cream:奶油 "
    "Crimson:绯红 Cyan:青色 Ebony:乌木 Emerald:翠绿 Golden:金色 Indigo:靛蓝 Ivory:象牙 Jade:碧玉 "
    "Khaki:卡其 Lemon:柠檬 Lilac:丁香 Lime:青柠 Magenta:品红 Maroon:栗色 Mint:薄荷 Navy:藏青 "
    "Ochre:赭石 Olive:橄榄 Peach:蜜桃 Pearl:珍珠 Plum:青梅 Ruby:宝红 Saffron:橘黄 Scarlet:朱红 "
    "Sepia:深褐 Silver:银色 Teal:湖绿 Topaz:黄玉 Violet:紫色"
)
ANIMALS = _pairs(
    "Alpaca:羊驼 Badger:狗獾 Beaver:河狸 Bison:野牛 Camel:骆驼 Cheetah:猎豹 Crane:仙鹤 "
    "Cuckoo:杜鹃 Dolphin:海豚 Egret:白鹭 Falcon:游隼 Ferret:雪貂 Gazelle:羚羊 Gecko:壁虎 "
    "Heron:苍鹭 Ibis:朱鹮 Koala:考拉 Lark:云雀 Lemur:狐猴 Lynx:猞猁 Magpie:喜鹊 Manatee:海牛 "
    "Moose:驼鹿 Narwhal:角鲸 Oriole:黄鹂 Osprey:鱼鹰 Otter:水獭 Panda:熊猫 Parrot:鹦鹉 "
    "Pelican:鹈鹕 Penguin:企鹅 Puffin:海鹦 Quail:鹌鹑 Raccoon:浣熊 Seal:海豹 Sparrow:麻雀 "
    "Squirrel:松鼠 Swan:天鹅 Walrus:海象 Wombat:袋熊 Zebra:斑马"
)
TREES = _pairs(
    "Acacia:金合欢 Bamboo:翠竹 Banyan:榕树 Birch:白桦 Cedar:雪松 Cypress:柏树 Elm:榆树 "
    "Ginkgo:银杏 Juniper:刺柏 Larch:落叶松 Linden:椴树 Magnolia:木兰 Maple:枫树 Myrtle:香桃木 "
    "Poplar:白杨 Redwood:红杉 Spruce:云杉 Sycamore:梧桐 Willow:垂柳"
)
PLACES = _pairs("Cove:湾 Glacier:川 Lagoon:湖 Mesa:台 Prairie:原 Ridge:岭 Tundra:野")


def student_name(number: int, chinese: bool) -> str:
    return _combine(COLOURS, ANIMALS, number, chinese)


def staff_name(number: int, chinese: bool) -> str:
    name = _combine(TREES, PLACES, number, chinese)
    return f"{name}老师" if chinese else f"Dr {name}"


def _combine(firsts: list[list[str]], lasts: list[list[str]], number: int, chinese: bool) -> str:
    # The lists' lengths are coprime, so every pair comes up before any repeats.
    parts = firsts[number % len(firsts)][chinese], lasts[number % len(lasts)][chinese]
    return ("" if chinese else " ").join(parts)
