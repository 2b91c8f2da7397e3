# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/audit/review/review.test.ts
line: 56
title: drawing again does not freshen a stale review, and the hash that the report gives does
sourceHash: 17252ae5da79a4965101957084c9c867bc00b37f46c63096cfdf987df169a765

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The status of one review after an edit and a new draw, and after its hash is replaced.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A new draw that writes today's hash into an old form.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It works in temporary folders, which are removed when the test finishes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
