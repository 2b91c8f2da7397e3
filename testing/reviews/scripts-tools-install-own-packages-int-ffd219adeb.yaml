# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/install/own-packages.int.test.ts
line: 60
title: a sealed scope lets through only what is listed as external
sourceHash: e54a747e816bcc31ab78b22f37e7f3a38c5202b8be02c0ae485db59929a3096e

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The failure, the requests that reached a decoy registry, and the pass once both packages are listed.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Fetching an unlisted package of a sealed scope because a listed one depends on it.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: The decoy registry is on loopback and ends with the test. The command runs with its own HOME.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
