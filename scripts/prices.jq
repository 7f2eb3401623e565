# The table of pydantic/genai-prices, as the SQL rows that prices.sh prints.

# The models that coding agents use, each at its maker's price.
def wanted: {
  anthropic: "^claude-(3-[57]-|[a-z]+-[0-9])",
  openai: "^(gpt-(4\\.1|[5-9])|o3$|o4-mini$|codex-mini)",
  google: "^gemini-(2\\.5|[3-9])",
  "x-ai": "^grok-code"
};
def is_for_text: test("image|audio|tts|live|chat") | not;

# Spelt as the view model_name spells it.
def plain_name:
  sub("^anthropic/"; "") | sub("-latest$"; "")
  | if startswith("claude-") then gsub("\\."; "-") | sub("-0$"; "") else . end;

# The table files some models under another of the same price. It lacks Spark, which models.dev
# prices like its parent.
def names:
  [(.id | plain_name),
   (.match | .. | .equals? | strings
    | select(test("^gpt-[0-9](\\.[0-9]+)?(-codex.*)?$|^gemini-[0-9.]+-[a-z-]+-preview$"))),
   (select(.id == "gpt-5.3-codex") | "gpt-5.3-codex-spark")]
  | unique[];

def price_over($size):
  if type == "object" then [.base, (.tiers | sort_by(.start)[] | select(.start <= $size).price)][-1]
  else . end;

def periods: .prices | if type == "array" then .[] else {prices: .} end;
def input_price: .prices.input_mtok | price_over(0);

def first_day:
  if .constraint == null then null
  else .constraint.start_date // error("a price depends on more than the day: \(.constraint)") end;

# Periods that differ only in what is not a token, such as a web search, are one.
def token_periods:
  reduce (periods | {day: first_day, prices: (.prices
    | [.input_mtok, .cache_write_mtok, .cache_write_1h_mtok, .cache_read_mtok, .output_mtok])}
  ) as $period ([]; if .[-1].prices == $period.prices then . else . + [$period] end)
  | .[];

def rows($name; $factor):
  token_periods
  | ([0, (.prices[] | objects | .tiers[].start)] | unique[]) as $size
  | [$name, .day, $size,
     (.prices[] | price_over($size) | if . then . * $factor * 1e6 | round / 1e6 else . end)];

# Fast mode multiplies every price. The table has Claude's only as OpenRouter's models NAME-fast.
def fast_factor($resold):
  ([periods][-1] | input_price) as $standard
  | [(.price_variants[]? | select(.when == {service_tier: "fast"})),
     ($resold["\(.id | plain_name)-fast"] // empty | periods)][-1]
  | input_price // empty
  | . / $standard;

def literal:
  if type == "string" then
    if test("^[a-z0-9.-]+$") then "'\(.)'" else error("unexpected text: \(.)") end
  else numbers // "NULL" | tostring end;

INDEX(.[] | select(.id == "openrouter").models[]; .id | plain_name) as $resold
| [.[] | (wanted[.id] // empty) as $pattern
   | .models[] | select(.id | test($pattern) and is_for_text)
   | names as $name
   | rows($name; 1), rows("\($name)-fast"; fast_factor($resold))]
| if length == 0 then error("no prices found") else . end
| unique_by(.[:3])
| map("    (\(map(literal) | join(", ")))")
| join(",\n")
