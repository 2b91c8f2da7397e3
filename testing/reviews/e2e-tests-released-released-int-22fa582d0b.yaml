# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/released/released.int.test.ts
line: 130
title: the ledger and the quarantine > give each entry its standing, and propose the flaky lane
sourceHash: c7afb9a2aa98de8b165a28924d49b80654912786fbe3197bd770d1c980413422

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The entries and proposals that the command gives for a released ledger, at a fixed time.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A build that no longer reads the released formats, or reads them with another meaning.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It runs in a temporary folder, and only reads the released files.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
