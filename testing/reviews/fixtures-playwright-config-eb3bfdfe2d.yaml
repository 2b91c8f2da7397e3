# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: fixtures/playwright-config.test.ts
line: 27
title: '%j is refused by field'
sourceHash: b529a37e28483b0e7d45ed85f6cbca7baabf1713a763c15c79cef365c67b6915

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The message for three misspelt or inherited names.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Accepting "toString" as a page object, or ignoring a misspelt selector.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works on values in memory, so there is nothing to clean up.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
