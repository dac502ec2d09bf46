"""The inputs of commands.py: command lines as a game designer writes them, usual and at ten times the size."""

from typing import NamedTuple

HITS_PROGRAM = (
    "function: hits R:s {{ result: (R >= 8) + (R = 10) - (R = 1) }} "
    'loop N over {{1..{}}} {{ output [hits Nd10] named "[N] dice" }}'
)
ATTACK_PROGRAM = (
    "function: attack ROLL:n against AC:n {{ if ROLL = 20 {{ result: 4d6 + 3 }} "
    "if ROLL > 1 & ROLL + 5 >= AC {{ result: 2d6 + 3 }} result: 0 }} "
    "output ATTACKS d [attack d20 against ARMOR]"
)
BLADES_PROGRAM = (
    "function: action R:s {{ if (R = 6) > 1 {{ result: 7 }} result: 1@R }} "
    'loop N over {{1..{}}} {{ output [action Nd6] named "[N]d" }}'
)


class Workload(NamedTuple):
    """A command line without the program's name. With `is_refused`, the expected result is a DiceError."""

    command: str
    is_refused: bool = False


def scale_command(template, *sizes, is_refused=False):
    """Return a Workload for each of `sizes`, which replaces {} in `template`. A tuple replaces several."""
    return [
        Workload(template.format(*(size if isinstance(size, tuple) else [size])), is_refused)
        for size in sizes
    ]


def format_entries(entry_count):
    """Return a list of `entry_count` names with irregular weights."""
    return ",".join(f"e{index}:{index**2 % 97 + 1}" for index in range(entry_count))


def format_loot(entry_count):
    """Return a list of `entry_count` names in four tiers of rarity."""
    return ",".join(f"item{index}:{(20, 20, 8, 8, 3, 1)[index % 6]}" for index in range(entry_count))


WORKLOADS = [
    *scale_command("odds {}d12dl2+3d8", 9, 90),
    *scale_command("odds '{}d10!!kh4'", 7, 70),
    *scale_command("odds 'count({}d10!>=7f1)'", 12, 120),
    *scale_command("odds '3d{}*d12'", 30, 300),
    *scale_command("odds '{0}d6ro<=2+5' '{1}d12ro<=2+5' --view at-least", (8, 4), (80, 40)),
    *scale_command(
        "odds '{}d10x>=9cs>=8df1' --dialect foundry --bands 'botch:..-1,fail:0,hit:1..4,great:5..'", 8, 80
    ),
    *scale_command("odds '{{{0}d8!!,{0}d6!!}}kh1+BONUS' BONUS=2 --dialect roll20 --format csv", 1, 10),
    *scale_command("odds '({0}d6mi2+{0}d8ro1)/2' --dialect avrae --exact --format json", 8, 80),
    *scale_command("odds '{0}d6>{0}d8kh3'", 4, 40),
    *scale_command("odds '{}d10>7'", 9, 90, is_refused=True),
    *scale_command("run -e 'output [highest 3 of {}d12]'", 7, 70),
    *scale_command(f"run -e '{HITS_PROGRAM}'", 8, 80),
    *scale_command(f"run -e '{ATTACK_PROGRAM}' ATTACKS={{}} ARMOR=16 --view at-least --format csv", 4, 40),
    *scale_command(f"run -e '{BLADES_PROGRAM}' --bands 'bad:..3,mixed:4..5,full:6,critical:7'", 6, 60),
    *scale_command("run -e 'loop L over {{1..{}}} {{ output Ld8 + L * 2 }}' --exact --format json", 20, 200),
    *scale_command("roll {}d8ro1kh5", 1000, 10_000),
    *scale_command("roll 'repeat(6,4d6kh3)' --times {} --format csv", 100, 1000),
    *scale_command("roll 'Nd10!>9>7f1' N={} --dialect roll20 --times 50 --format json", 12, 120),
    *scale_command("make d{} --with standard", 97, 971, 1999),
    *scale_command("make {}d8 --with d6,d20 --method fewest", 3, 30),
    *scale_command("make d{} --with d6,d10 --format html", 365, 3650),
    *scale_command("make d52 --with d6 --method fewest --count {}", 5, 50),
    *scale_command("make {} --with d20 --format json", format_loot(12), format_loot(120)),
    *scale_command("make {}d6kh3 --with d8,d12", 4, 40),
    *scale_command("range 7 {} --dice standard --limit 20", 93, 930),
    *scale_command("range 4 {} --keep --mean 50", 76, 760),
    *scale_command("range 10 {} --dice d4,d6,d8,d10 --sd {} --limit 10", (60, 6), (600, 20)),
    *scale_command("range 5 {} --dice standard --keep --mean {} --limit 10", (30, 21), (120, 70)),
    *scale_command("match 5d{}kh2", 14, 140),
    *scale_command("match 'd12*d{}'", 8, 80),
    *scale_command("match 'd6*{}'", 10, 100),
    *scale_command("match --mean {} --sd {}", (25, 6), (250, 60)),
    *scale_command("match '{}d6!' --dice d6,d10 --max-dice {}", (2, 4), (20, 25)),
    *scale_command("match 'count({}d10>=7,=10)' --format json", 6, 60),
    *scale_command("relabel 2d{}", 10, 100),
    *scale_command("relabel 2d{}", 180, 1000, is_refused=True),
    *scale_command("relabel {}d6", 3, 30),
    *scale_command("relabel d8+d{} --format json", 12, 120),
    *scale_command("formula keep-highest-mean n={} s=12 k=5", 9, 90),
    *scale_command("formula ties-next-highest x={0} y={0} s=20", 3, 12),
    *scale_command("formula keep-highest-at-least n={} s=10 k={} t={}", (5, 3, 20), (50, 30, 220)),
    *scale_command("formula cards-at-least-k d=60 g=24 n=1..{} k=1..4 --format csv", 6, 60),
    *scale_command("formula kth-vs-kth x={} y={} k=2 m=2 s=4,6,8,10,12,20", (4, 3), (40, 30)),
    *scale_command("formula ties-reroll x=1..{} y=1..20 s=20", 6, 60),
    *scale_command("formula derive Nd{}kh3", 8, 80),
    *scale_command("formula derive '(4d{}kh3)>=N'", 6, 60),
    *scale_command("formula derive '{}dNkh2>=12'", 5, 50),
    *scale_command("formula derive 'dN>={}'", 500, 5000),
    *scale_command("formula derive 'count(Nd10>=8)>={}'", 3, 30),
    *scale_command("formula derive '2d{0}kh1+N>=d{0}+5'", 20, 200),
    *scale_command("formula derive {}dNro1dl1", 4, 40),
    *scale_command("formula derive '{}dN!!kh3'", 4),
    *scale_command("formula derive '{}!!kh3'", "40dN", "Nd10", is_refused=True),
    *scale_command("sweep NdS+M N=1..{} S=4,6,8,10,12,20,100 M=0..5", 10, 100),
    *scale_command("sweep 'count(Nd10>=T)>=K' N=1..{} T=2..10 K=1..20", 30, 300),
    *scale_command("sweep Nd6khK N=1..{} K=1..6 --statistic sd --format csv", 10, 100),
    *scale_command("sweep 'Nd6kh2+M' N=2..{} M=-3..5 --bands miss:..6,weak:7..9,strong:10..", 6, 60),
    *scale_command(
        "sweep 'Nd10!!khK>=T' N=1..{} K=1..5 T=5..50..5 --dialect foundry --format markdown", 4, 40
    ),
    *scale_command(f"sweep '{ATTACK_PROGRAM}' ATTACKS=1..{{}} ARMOR=10..25 --statistic median", 4, 40),
    *scale_command("sweep 'count(Ad6>=5)>count(Bd6>=5)' A=1..{} B=1..20 --format json", 12, 120),
    *scale_command("tune NdS N=2..{} S=4,6,8,10 --target a:3,b:5,c:2", 8, 80),
    *scale_command("tune 'sum(NdSkh2)+M>=T' N=2..{} S=6,8,10,12 M=0..5 T=8..16 --target 65%", 4, 40),
    *scale_command("tune NdS+M N=1..{} S=4,6,8,10,12 M=0..10 --statistic mean --target 27", 10, 100),
    *scale_command("tune {}d20 --target fumble:5%,miss:30%,graze:20%,hit:40%,critical:5%", 5, 50),
    *scale_command(
        "table {} --on {}",
        *[
            (format_entries(count), roll)
            for count, roll in [(12, "3d6"), (100, "d100"), (100, "2d100"), (1000, "2d1000")]
        ],
    ),
    *scale_command("table {}", format_entries(9), format_entries(90)),
    *scale_command(
        "table {} --on {} --keep-order --format markdown",
        (format_loot(10), "3d10"),
        (format_loot(100), "3d100"),
    ),
    *scale_command(
        "table {} --on {} --format html", (format_loot(14), "d12+d20"), (format_loot(140), "d120+d200")
    ),
]
