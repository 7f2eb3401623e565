# Events made from the published schema, so that a new field is covered without a word here.
# The input of each function is the state of a Lehmer generator.

def next: . * 48271 % 2147483647;
def fork($i): (. + $i * 7919) | next | . * (. % 65521 + 1) % 2147483647 | next;
def one_of($choices): $choices[next % ($choices | length)];
def time: one_of(["2026-03-01T08:00:00Z", "2026-03-02T08:00:00.250Z", "2026-03-03T08:00:00Z"]);

def value($property):
    def members:
        . as $state
        | [$property.properties | to_entries | to_entries[] | .value as $member
           | (.key + 1) as $i | $state | fork($i) | select(. % 3 == 0)
           | {($member.key): value($member.value)}]
        | add // {};
    ([$property.type] | flatten[0]) as $type
    | if $property.const then $property.const
      elif $property.enum then one_of($property.enum)
      elif $property.properties then members
      elif $property.format then time
      elif $type == "array" then [fork(range(next % 3)) | value($property.items)]
      elif $type == "string" then one_of(["a", "7", "pending", "Café \"b\""])
      elif $type == "integer" then one_of([0, 1, 15, 5000000000])
      elif $type == "number" then one_of([0, 2, 0.1])
      elif $type == "boolean" then one_of([true, false])
      else one_of([1, "one", false, 0.5, [1], {a: 1}])
      end;

# Each id has one heir, as a draft has: f0 is replaced by f1, and that by f2.
def identity:
    one_of([0, 1, 2]) as $number
    | {id: "f\($number)", project: (fork(1) | one_of(["shop", "bank"])), time: (fork(2) | time),
       replaces: (if $number > 0 then ["f\($number - 1)"] else null end)};

range($count) as $i
| $seed | fork($i)
| (fork(101) | one_of($schema[0].oneOf)) as $type
| (fork(102) | value($type)) as $fields
| $fields + {type: $type.properties.type.const} + (fork(103) | identity)
| if $fields.replaces then . else del(.replaces) end
