# Events whose texts end in $awkward. The fields come from the published schema, so that a new one
# is covered without a word here.

def is_free_text: ([.type] | flatten[0]) == "string" and (.enum or .const or .format | not);

# One of each type, with every field filled.
def invented:
    def value($name):
        ([.type] | flatten[0]) as $type
        | if .const then .const
          elif .enum then .enum[0]
          elif .properties then .properties | with_entries(.key as $key | .value |= value($key))
          elif .format then "2026-03-20T08:00:00Z"
          elif $type == "array" then [.items | value($name)]
          elif $type == "integer" or $type == "number" then 1
          elif $type == "boolean" then false
          else $name + $awkward
          end;
    $schema[0].oneOf[] | value("") + {id: "id\($awkward)", time: "2026-03-20T08:00:00Z"};

# A real event that still means the same: names match as before, and telling words stay.
def renamed:
    def rename($property):
        if type == "array" then map(rename($property.items))
        elif type == "object" and $property.properties then
            with_entries(
                .key as $key
                | if $key | IN("status", "verdict", "severity", "commit", "key", "field", "fact_type")
                  then . else .value |= rename($property.properties[$key] // {}) end)
        elif type == "string" and ($property | is_free_text) then . + $awkward
        else .
        end;
    .type as $type
    | rename($schema[0].oneOf[] | select(.properties.type.const == $type))
    | (.id, .source.file | strings) += $awkward
    | del(.project);

invented, (inputs | renamed)
