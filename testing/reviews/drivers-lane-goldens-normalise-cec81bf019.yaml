# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/lane/goldens/normalise.test.ts
line: 62
title: what is behaviour stays
sourceHash: 4a5352fc941aeb3f06e3dd4f868c7a37aca2e9732edcce1f2670248c62fb9337

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: That normalising gives back a value whose parts only resemble times, paths and ids.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A pattern that is too greedy, and hides a real change of a timeout or a path.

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
