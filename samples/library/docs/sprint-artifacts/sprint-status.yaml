generated: 2026-01-30
project: Lending library
tracking_system: file-system
story_location: docs/sprint-artifacts

development_status:
  # Epic 1: Catalogue
  epic-1: done
  1-1-book-records: done
  1-2-isbn-import: done
  1-3-search: done
  epic-1-retrospective: done

  # Epic 2: Loans
  epic-2: done
  2-1-checkout: done
  2-2-renewals: done
  2-3-due-reminders: done
  epic-2-retrospective: done

  # Epic 3: Holds
  epic-3: done
  3-1-place-hold: done
  3-2-hold-queue: done
  3-3-pickup-notices: done
  3-4-hold-expiry: done
  epic-3-retrospective: done

  # Epic 4: Fines
  epic-4: done
  4-1-overdue-fines: done
  4-2-card-payments: done
  4-3-waivers: done
  epic-4-retrospective: optional

action_items:
  - epic: 2
    action: Keep a story open while its tests fail
    status: open
  - epic: 2
    action: Put the closing days in a test fixture
    status: done
