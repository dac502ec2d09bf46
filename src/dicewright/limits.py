"""Every stated limit. docs/reference/limits.md explains them to users."""

# --- The engine, AnyDice programs and the Python API

DEFAULT_TIME_LIMIT_SECONDS = 60.0  # for one request, unless it asks for another limit

MAX_RULE_WORK = 60_000_000  # of the symbolic execution of one Python rule, in units of about 0.25 µs
MAX_OUTCOME_COUNT = 5_000_000  # stored in one die
MAX_DIE_BITS = 1 << 31  # all the weights of one die; flint needs several times this while it multiplies
MAX_NUMBER_DIGITS = 100_000  # in a power, or in the value of a formula
MAX_NUMBER_BITS = int(MAX_NUMBER_DIGITS * 3.3219281) + 1

# Odds are exact below both of these. Beyond, they may be rounded to BITS bits, or more if the answer needs it.
EXACT_BITS_THRESHOLD = 4096
EXACT_OUTCOME_THRESHOLD = 20_000
DEFAULT_PRECISION_BITS = 128
MAX_PRECISION_BITS = 32_768
# Where it is not known which outcomes are possible, they are sought up to this precision, time and call count.
MAX_SEARCH_BITS = 2048
MAX_SEARCH_SECONDS = 2.0
MAX_SEARCH_CALLS = 250_000
INVERSE_ERROR_BOUND = 10**15  # a rounded die is wrong by less than one part in this, all outcomes together

MAX_SOURCE_LENGTH = 2_000_000  # characters in a program or an expression
MAX_ANYDICE_DIGITS = 1000  # in one number of a program, which can hold millions of them
MAX_ANYDICE_NESTING_DEPTH = 200  # brackets and blocks inside one another
MAX_SEQUENCE_LENGTH = 5_000_000  # numbers in one sequence
MAX_CALL_DEPTH = 10_000  # function calls inside one another
MAX_OUTPUT_COUNT = 100_000  # from one program
MAX_ROLL_WEIGHT_BITS = 1 << 22  # in the denominator of a pool that a function rolls
MAX_OUTPUT_BITS = 1 << 33  # all the weights of one program's outputs

MAX_CHAIN_STATES = 1_000_000  # that one chain can reach
MAX_CHAIN_STATE_BYTES = 1 << 20  # in one of them
MAX_CHAIN_STEPS = 1_000_000  # that a chain can be asked to take
MAX_STRONG_COMPONENT_SIZE = 10_000  # states that can all lead to one another
MAX_DENSE_COMPONENT_SIZE = 1500  # the same, if they must be solved in one call to flint
MAX_HOLD_COMBINATIONS = 1_000_000  # ways to hold some of the dice, in best play

MAX_EXPORTED_ROWS = 10_000_000  # of all outputs together, in JSON, CSV, exact text or the page
MAX_EXPORTED_BYTES = 512 << 20  # of the denominators of their exact fractions

# --- Table notation

MAX_NOTATION_NESTING_DEPTH = 100  # brackets inside one another
MAX_NOTATION_LITERAL_DIGITS = 1000  # in one number as it is typed
MAX_NOTATION_RESULT_DIGITS = 4000  # in a product; Python will not print many more
MAX_MODIFIER_COUNT = 20  # on one pool
MAX_LISTED_FACES = 100_000  # listed between the braces of one die
MAX_OPERAND_COMBINATIONS = 10_000  # of the values of the rolled numbers in the modifiers of one pool
MAX_ENUMERATED_ROLLS = 200_000  # sorted rolls of a pool whose modifiers need each roll separately
MAX_TEMPLATE_CACHE_BITS = 1 << 30  # of the distributions that the cells of one sweep share
MAX_SAMPLED_DICE = 1_000_000  # really rolled by one call or command, rerolls and explosions included
MAX_ROLL_COUNT = 100_000  # of one expression in one command

MAX_DICE_SET_SIZE = 12  # of dice in a set, for make, range and match
MAX_DICE_SET_SIDES = 1000  # on a die of such a set, or on one that is relabelled
MAX_ARGUMENT_LENGTH = 200_000  # characters in a set of dice, or in make's target, factors or rolls

# --- Parameters, sweep and tune

MAX_PARAMETER_DIGITS = 15  # so that JavaScript represents every value exactly
MAX_SWEEP_CELLS = 250_000  # combinations of parameter values, times the outputs of each
MAX_BAND_COUNT = 100
MAX_PLOT_PANELS = 16
MAX_PLOT_BAR_SEGMENTS = 2000  # in one panel of stacked bars
MAX_SAMPLE_COUNT = 10_000_000  # in one call of `sample_outcomes`
MAX_TABLE_COLUMNS = 100  # with data, in a table of outcomes and weights
MAX_TABLE_CELLS = 1_000_000

# --- make

MAX_PLAN_DIGITS = 300  # in the common denominator of a target's chances, all of a batch together
MAX_PLAN_DENOMINATOR = 10**MAX_PLAN_DIGITS
MAX_TARGET_RUNS = 5_000  # outcomes of a target, where neighbours of equal chance count as one
MAX_BATCH_SIZE = 1_000  # results in one batch

MAX_FACTORING_DIGITS = 30  # in what is left of a number once its small primes are taken out
MAX_DIVISOR_COUNT = 20_000  # divisors looked at for the cheapest factorisation
MAX_FACTOR_NESTING_DEPTH = 50  # brackets in --factors

MAX_OPTIMIZED_DENOMINATOR = (
    2_000  # the largest denominator for which the choice among several kinds of dice is solved in full
)
MAX_CYCLE_STEPS = 2_000  # steps before a plan of fewest rolls repeats itself
MAX_CYCLE_BRANCHES = 50_000
INVERSE_TRUNCATION_PROBABILITY = (
    10**30
)  # a longer plan ends in plain rejection, where it is reached less than once in this many times

MAX_EXPANDED_STEPS = 100_000  # in the face-by-face view
MAX_EXPANDED_FACES = 20 * MAX_EXPANDED_STEPS

# --- range, match and relabel

MAX_DESIGN_MAGNITUDE = 10**20  # either way from 0, for a range's ends, a target's outcomes, a mean and an sd

MAX_LISTED_FORMULAS = 120_000  # formulas in one answer; no span up to 10^18 has more divisors
MAX_RANKED_FORMULAS = 500_000  # formulas compared by mean and sd
MAX_KEEP_SPAN = 1000  # of a range with keep forms, whose odds must be worked out in full
MAX_DROPPED_DICE = 20  # dice in a keep form

MAX_MATCH_DICE = 40  # in one formula
MAX_CURVE_SPAN = 10_000  # of a target, once its negligible tails are left out
MAX_STORED_PROBABILITIES = 40_000_000  # stored for all the terms of one search, at 8 bytes each
MAX_PAIR_DISTANCE = 0.9  # two terms must come this close; further off, thousands tie and none is of use
MAX_MATCH_COUNT = 1000  # matches in one answer

MAX_RELABEL_DICE = 100
MAX_FACTOR_COMBINATIONS = 1_000_000  # tried in search of single dice
MAX_RELABEL_SETS = 10_000  # of relabelled dice
MAX_RELABEL_FACES = 5_000_000  # in all those sets together

MAX_TABLE_ENTRIES = 1000  # in a random table
MAX_TABLE_OUTCOMES = 1_000_000  # of its roll

# --- formula

MAX_VARIABLE_DIGITS = 18  # in the value of a variable
MAX_SUM_TERMS = 1_000_000  # in a sum, with the sums inside it
MAX_TIEBREAK_DICE = 200  # in both pools of ties-next-highest, whose cost grows with the fourth power
MAX_VALUE_ROWS = 10_000  # in a table of values
MAX_FORMULA_ROWS = 100  # in a table of formulas
MAX_CLOSED_FORM_DICE = 24  # beyond this, a sum over the faces is easier to read than its polynomial

MAX_PROVED_DEGREE = 200  # of a proved formula: about its number of dice
MAX_CHECKED_DEGREE = 40
MAX_RECURRENCE_ORDER = 500  # coefficients in a proved sum of polynomials times exponentials
MAX_DERIVE_PERIOD = 20  # cases, by the remainder of N
MAX_DERIVE_CASES = 200  # in a piecewise formula
MAX_DERIVE_START = 10_000  # the N from which a pattern is sought

# --- The web page

MAX_REQUEST_SECONDS = 600.0  # that a request may ask for
MAX_WORKER_MEMORY_BYTES = 2 << 30  # bytes in one worker process
MAX_WORKER_COUNT = 4  # requests worked on at once; more wait their turn

MAX_REQUEST_BYTES = 8 << 20  # bytes
MAX_RESPONSE_BYTES = 64 << 20  # bytes

MAX_DISPLAYED_OUTPUTS = 500  # shown at once; the CSV has them all
MAX_DISPLAYED_ROWS = 250_000  # outcomes shown at once, all outputs together; the CSV has them all
MAX_DISPLAYED_FORMULAS = 100  # listed for a range
