# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: e2e-tests/package/package.spec.ts
line: 78
title: without its peer, as Yarn installs it, a run is blocked
sourceHash: b72ef8a16153070ff6258a6649f3b194300550c2652e4ac927a321f13e5846d5

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The exit code and the fix that three commands of the installed package print.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: A stack trace about a missing module.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It installs the tarball into a scratch project outside the checkout, which the fixture removes.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes:
