# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/lane/examples.int.test.ts
line: 62
title: a broken CLI goes red, and what needs a missing stage says so
sourceHash: c3c1bef09c54d314ff07d63592324e71b8492439500516549d7b39d24474bb36

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The five failures, in order, of a broken copy of an example.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A lane that misses a stray file, or gives a fixture of a missing stage without saying so.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It runs the built command with its own HOME and temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
