# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/install/cache.int.test.ts
line: 76
title: a cache path that is a file is a usage error
sourceHash: b001b30c9d7197046b840c9ec85d88566651b58b861267a01a18e5feabfcb81d

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exit code and the message of the install command.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A crash with ENOTDIR, or installing without the cache and saying nothing.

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
