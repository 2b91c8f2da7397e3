# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: drivers/secrets/scan.test.ts
line: 93
title: '%s is found, and a near miss is not'
sourceHash: 3f74667bb68dc6438350802522e54bcbc22e4052f29b1e331c52e859d5673505

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: 'The hits in two files: the secret in each encoding, and a value that differs by one character.'

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A decoder that is missing, or a match on only a part of the secret.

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
