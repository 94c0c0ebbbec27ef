"""An action that did not take effect is caught by the first measurement that disagrees."""

import forge

session = forge.connect("weights")
action = session.did("normalize_weights() called on all layers")
expected = session.expect("All layer weights have RMS ≈ 1.0", after=action)
session.infer("The garbled output must come from the tokenizer", because=expected)
seen = session.observe("Layer 2 weights have RMS 1.62")
print(seen)

if seen.verdict == "halt":
    print(session.resolve(seen.contradictions[0], "the call was behind a disabled flag", retract=action))
    print("Collapsed:", *(belief.id for belief in session.beliefs(state="collapsed")))
