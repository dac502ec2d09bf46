"""Random expressions in the grammars of two rollers, for against_rollers.py."""

MODIFIER_COUNTS = 0, 0, 1, 1, 1, 1, 2, 2, 3


def generate_rpg_dice_roller(generator):
    choose, choose_integer = generator.choice, generator.randint

    def generate_condition(low, high):
        return choose(["=", "=", ">", "<", ">=", "<=", "<>", "!="]) + str(choose_integer(low, high))

    def generate_modifier(dice_count, low, high):
        optional_condition = choose(["", generate_condition(low, high)])
        count = generate_condition(low, high) + choose(["", "", "f" + generate_condition(low, high)])
        rank_filter = choose(["kh", "kl", "k", "dh", "dl", "d"]) + str(choose_integer(1, dice_count + 1))
        explosion_condition = choose(
            ["", "", f"={choose_integer(low, high)}", f">={high - 1}", f"<{low + 1}"]
        )
        return choose(
            [
                *[rank_filter] * 3,
                *[count] * 2,
                *[choose(["!", "!", "!!", "!p", "!!p"]) + explosion_condition] * 2,
                *[choose(["r", "ro"]) + optional_condition] * 2,
                choose(["min", "max"]) + str(choose_integer(low, high)),
                choose(["u", "uo"]),
                choose(["s", "sa", "sd", "cs" + optional_condition, "cf" + optional_condition]),
            ]
        )

    def generate_dice():
        dice_count, side_count = choose_integer(1, 5), choose([3, 4, 6, 6, 8, 10, 20])
        sides, low, high = choose(
            [*[(side_count, 1, side_count)] * 12, (choose(["F", "F.1", "F.2"]), -1, 1), ("(2*3)", 1, 6)]
        )
        if generator.random() < 0.02:
            return choose(["d%", "2d%kh1", "d%<=30", "(1+2)d6"])
        modifiers = [generate_modifier(dice_count, low, high) for _ in range(choose(MODIFIER_COUNTS))]
        comment = choose([""] * 20 + ["[fire]", " /* cold */ "])
        return f"{dice_count if dice_count > 1 else choose(['', 1])}d{sides}{''.join(modifiers)}{comment}"

    def generate_term(depth):
        kind = choose(
            ["dice"] * 6 + ["number"] * 2 + (["brackets", "function", "group", "group"] if depth else [])
        )
        if kind == "dice":
            return generate_dice()
        if kind == "number":
            return choose(["1", "2", "3", "5", "10", "-2", "1.5"])
        if kind == "brackets":
            return f"({generate_expression(depth - 1)})"
        if kind == "function":
            name = choose(["floor", "ceil", "round", "abs", "sign", "min", "max"])
            return f"{name}({','.join(generate_expression(depth - 1) for _ in range(1 + (name[0] == 'm')))})"
        members = [generate_expression(depth - 1) for _ in range(choose([1, 1, 2, 3]))]
        filters = [choose(["kh", "kl", "dh", "dl"]) + choose("112") for _ in range(choose([0, 1, 1, 1, 2]))]
        count = choose(
            ["", "", generate_condition(2, 12), f">={choose_integer(6, 12)}f<={choose_integer(1, 5)}"]
        )
        return "{" + ",".join(members) + "}" + "".join(filters) + count

    def generate_expression(depth):
        text = generate_term(depth)
        for _ in range(choose([0, 0, 0, 1, 1, 2] if depth else [0, 0, 1])):
            text += choose(
                [
                    *[choose(["+", "+", " + ", "-", "*"]) + generate_term(0)] * 4,
                    choose(["/", "/", "%"]) + choose(["2", "3", "4", "-3", "d4"]),
                    choose(["^2", "**2", "/2", "*2", "+3"]),
                ]
            )
        return text

    return generate_expression(1) + choose([""] * 20 + [" // attack", " # damage + 3"])


def generate_avrae(generator):
    choose, choose_integer = generator.choice, generator.randint

    def generate_selector(dice_count, side_count):
        by_face = choose(["", "", "<", ">"]) + str(choose_integer(1, side_count))
        return choose([by_face, choose("hl") + str(choose_integer(1, dice_count + 1))])

    def generate_modifier(dice_count, side_count):
        face = choose_integer(1, side_count)
        return choose(
            [
                *[choose("kkp") + generate_selector(dice_count, side_count)] * 4,
                *["ro" + generate_selector(dice_count, side_count)] * 2,
                "rr" + choose([str(face), "<3", f">{side_count - 1}"]),
                "e" + choose([str(face), str(side_count), f">{side_count - 2}", "<2"]),
                "ra" + choose([str(face), f">{side_count - 2}", "<3"]),
                choose(["mi", "ma"]) + str(face),
            ]
        )

    def generate_dice():
        dice_count, side_count = choose_integer(1, 5), choose([3, 4, 6, 6, 8, 10, 20])
        if generator.random() < 0.15:
            dice_count, side_count = 1, 20
        if generator.random() < 0.03:
            return choose(["d%", "2d%kh1", "1d%ro0", "d%mi20", "0d6"])
        modifiers = [generate_modifier(dice_count, side_count) for _ in range(choose(MODIFIER_COUNTS))]
        label = choose([""] * 12 + ["[fire]", " [cold]"])
        return f"{dice_count if dice_count > 1 else choose(['', 1])}d{side_count}{''.join(modifiers)}{label}"

    def generate_term(depth):
        kind = choose(["dice"] * 6 + ["number"] * 2 + (["set"] * 3 if depth else []))
        if kind == "dice":
            return choose([""] * 15 + ["-"]) + generate_dice()
        if kind == "number":
            return choose(["1", "2", "3", "5", "10", "-2", "1.5"])
        members = [generate_expression(depth - 1) for _ in range(choose([1, 1, 2, 2, 3]))]
        filters = [choose("kkp") + generate_selector(len(members), 8) for _ in range(choose([0, 1, 1, 1, 2]))]
        return f"({','.join(members)}){''.join(filters)}"

    def generate_expression(depth):
        text = generate_term(depth)
        for _ in range(choose([0, 0, 0, 1, 1, 2] if depth else [0, 0, 1])):
            text += choose(
                [
                    *[choose(["+", "+", " + ", "-", "*"]) + generate_term(depth and choose([0, 0, depth]))]
                    * 4,
                    choose(["/", "/", "//", "%"]) + choose(["2", "3", "4", "-3", "d4"]),
                    choose(["/2", "*2", "+3"]),
                ]
            )
        if generator.random() < 0.12:
            text += choose(["<", ">", "<=", ">=", "==", "!=", " > "]) + choose(["7", "12", "2d6"])
        return text

    comments = [
        " adv",
        " adv",
        " dis",
        " adv Stealth check",
        " Fireball",
        " extra damage",
        " kill it",
        " vs AC 15",
    ]
    return generate_expression(1) + choose([""] * 25 + comments)


GRAMMARS = {"avrae": generate_avrae, "rpg-dice-roller": generate_rpg_dice_roller}
