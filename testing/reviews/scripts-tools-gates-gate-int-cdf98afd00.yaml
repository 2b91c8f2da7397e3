# A review of one test case. Read the test and answer below. "platform-e2e audit review" checks the form.
schemaVersion: 1
file: scripts/tools/gates/gate.int.test.ts
line: 165
title: with the open issues %j, a proposal is opened or updated
sourceHash: 53a184692cd95981247c553743e7a99bf71a822e9a7e01b11a5bd97ad4d49f7e

# Put an answer in quotes if it holds ": " or " #", or begins with a sign.

# What does the test observe? Name the output, state or call that it looks at.
observes: The calls that reach a stand-in for gh.

# What wrong behaviour would make it fail? Name one mistake in the product.
rejects: Opening a second issue for a lane that already has one.

# How is it kept apart from other tests and the machine, and what cleans up after it?
isolation: It has its own repository and PATH. onTestFinished restores the folder, the variables and the mocks.

# "sound", or "weak" if it would pass although what its title promises is broken, or if it leaks.
verdict: sound

# Who reviewed it?
reviewer: Claude

# "person", or "model" if a language model gave these answers.
labelledBy: model

# Anything else, such as what should change. This one may stay empty.
notes: 'It was weak: it would have passed if an issue was both edited and opened again.'
