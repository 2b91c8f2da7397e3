schemaVersion: 1
state: completed
journal:
  - type: begun
    data:
      flow: fan-out
      inputs:
        topics:
          - cats
          - dogs
  - type: asked
    data:
      ask: '{{effect-1}}'
      text: Name a fact about cats.
      who: bot
  - type: asked
    data:
      ask: '{{effect-2}}'
      text: Name a fact about dogs.
      who: bot
  - type: answered
    data:
      answer:
        text: Hello, <i>wörld</i>! 世界 👋
      ask: '{{effect-1}}'
  - type: answered
    data:
      answer:
        text: Hello, <i>wörld</i>! 世界 👋
      ask: '{{effect-2}}'
  - type: asked
    data:
      ask: '{{effect-3}}'
      text: Ship it?
      who: person
  - type: answered
    data:
      answer:
        approved: true
      ask: '{{effect-3}}'
  - type: done
    data:
      result:
        approved: true
        notes:
          - Hello, <i>wörld</i>! 世界 👋
          - Hello, <i>wörld</i>! 世界 👋
agent:
  - - type: prompt
      data:
        text: Name a fact about cats.
    - type: end
      data:
        stopReason: end_turn
        text: Hello, <i>wörld</i>! 世界 👋
  - - type: prompt
      data:
        text: Name a fact about dogs.
    - type: end
      data:
        stopReason: end_turn
        text: Hello, <i>wörld</i>! 世界 👋
output:
  approved: true
  notes:
    - Hello, <i>wörld</i>! 世界 👋
    - Hello, <i>wörld</i>! 世界 👋
