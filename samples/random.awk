# Random numbers from `seed`, since rand() differs from one awk to the next. Draw at most once in a
# list of arguments: awks also differ in the order they evaluate them.

function uniform() {
    seed = (seed * 16807) % 2147483647
    return seed / 2147483647
}

function chance(share) {
    return uniform() < share
}

# A whole number; both ends are included.
function between(low, high) {
    return low + int(uniform() * (high - low + 1))
}

# Roughly log-normal around the median. A greater spread gives a longer tail.
function around(median, spread) {
    return int(median * exp(spread * (uniform() + uniform() + uniform() - 1.5)) + 0.5)
}

function one_of(words,    list, size) {
    size = split(words, list, " ")
    return list[between(1, size)]
}
