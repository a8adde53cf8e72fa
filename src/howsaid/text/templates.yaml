# The default CheckList suite. `make suite` expands it into suite.csv.
# {word} takes each word in turn, {name} each entry of a list, and {a:name} adds "a" or "an".
words:
  negative: [awful, terrible, horrible, miserable, dreadful, disgusting, painful, hateful,
             nasty, depressing, cruel, rotten, bad, stupid, ugly, worthless]
  neutral: [wooden, weekly, northern, indoor, digital, regional, annual, yellow,
            metal, rural, electric, municipal, square, monthly, western, coastal]
  positive: [wonderful, lovely, excellent, delightful, fantastic, beautiful, brilliant, pleasant,
             superb, amazing, charming, perfect, good, great, joyful, splendid]

lists:
  intensifier: [really, extremely, truly]
  reducer: [somewhat, slightly, fairly]

frames:
  - context: "That was {a:word} show."
    intensified: "That was {a:intensifier} {word} show."
    reduced: "That was {a:reducer} {word} show."
    negated: "That was not {a:word} show."
  - context: "The market is {word}."
    intensified: "The market is {intensifier} {word}."
    reduced: "The market is {reducer} {word}."
    negated: "The market is not {word}."
  - context: "It's {a:word} place."
    intensified: "It's {a:intensifier} {word} place."
    reduced: "It's {a:reducer} {word} place."
    negated: "It isn't {a:word} place."
  - context: "Their stage was {word}."
    intensified: "Their stage was {intensifier} {word}."
    reduced: "Their stage was {reducer} {word}."
    negated: "Their stage wasn't {word}."
  - context: "We saw {a:word} display."
    intensified: "We saw {a:intensifier} {word} display."
    reduced: "We saw {a:reducer} {word} display."
    negated: "We never saw {a:word} display."
  - context: "This station is {word}."
    intensified: "This station is {intensifier} {word}."
    reduced: "This station is {reducer} {word}."
    negated: "This station is not {word}."
