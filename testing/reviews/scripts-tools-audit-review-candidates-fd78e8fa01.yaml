# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/audit/review/candidates.test.ts
line: 51
title: a helper in the same file counts as part of the test
sourceHash: 0bfac831bbb4f6de3f6dd587f3f73ad5ddf2aea2b69d45568afa817e7e4c0b33

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The candidates for a test whose only assertion is in a recursive helper.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Not following a helper, which gives "no-assertion", or following it for ever.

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
