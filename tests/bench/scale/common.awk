# What the generators share. Needs samples/random.awk.

BEGIN {
    seed = 1
    DAY = 86400
    START = 1672531200 # 2023-01-01
    SPAN = 1095 * DAY
    PROJECTS = "shop search billing accounts"
}

# The time, in seconds, when that share of the history is over.
function moment(share) {
    return START + int(share * SPAN)
}

# Not every awk has strftime. This holds for the years 2023 to 2099.
function date(now,    days, year, month, length_of) {
    split("31 28 31 30 31 30 31 31 30 31 30 31", length_of, " ")
    days = int((now - START) / DAY)
    for (year = 2023; days >= 365 + (year % 4 == 0); year++)
        days -= 365 + (year % 4 == 0)
    length_of[2] += year % 4 == 0
    for (month = 1; days >= length_of[month]; month++)
        days -= length_of[month]
    return sprintf("%d-%02d-%02dT%02d:%02d:%02dZ", year, month, days + 1,
                   now % DAY / 3600, now % 3600 / 60, now % 60)
}

# An event without its closing brace.
function opening(type, id, project, now) {
    return sprintf("{\"type\":\"%s\",\"id\":\"%s\",\"project\":\"%s\",\"time\":\"%s\"",
                   type, id, project, date(now))
}

function event(type, id, project, now) {
    printf "%s", opening(type, id, project, now)
}
